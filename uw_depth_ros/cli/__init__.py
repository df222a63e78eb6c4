"""uw-depth: one module for each command. `main` holds the arguments, so that --help imports none of them."""
