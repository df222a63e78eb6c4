<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's usual transports, with room for video: its own 0.5 MB shared-memory segment loses
     most raw frames. The publisher's profile is the one that counts, so a camera driver needs it too. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shm</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
      <port_queue_capacity>2048</port_queue_capacity>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
      <!-- A send that waits for a slow tether holds up the subscribers on the vehicle too.
           Discovery shares the socket, so the buffer is larger than the link's own queue. -->
      <non_blocking_send>true</non_blocking_send>
      <sendBufferSize>4194304</sendBufferSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_messages" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shm</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
