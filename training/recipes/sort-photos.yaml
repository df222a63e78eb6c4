about: The photos in source=DIR, copied into blue, green and neither
job: prepare
format: photos
