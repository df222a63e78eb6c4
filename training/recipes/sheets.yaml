about: A translator's contact sheets, of class against latent code and of blue to green
job: sheets
