about: SQUID, in source=DIR, as evaluation sites
job: prepare
format: squid
