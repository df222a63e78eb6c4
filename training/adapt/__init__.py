"""From a folder of captures to a depth model for their site."""
