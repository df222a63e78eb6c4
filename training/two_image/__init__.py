"""Framework 2: translation learned from two pictures, scale by scale (SID-AM-MSITM)."""
