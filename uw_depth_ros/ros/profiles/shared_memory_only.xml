<?xml version="1.0" encoding="UTF-8"?>
<!-- Room for video, and no network transport: nothing, discovery included, leaves this computer. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shm</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
      <port_queue_capacity>2048</port_queue_capacity>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="shared_memory_only" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shm</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <!-- A peer that misses the first announcements would otherwise wait 3 s for the next. -->
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>250000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
