"""Training pictures: folders, water physics and the seabed renderer. No torch here."""
