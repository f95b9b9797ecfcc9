"""The built-in plugins. Each uses only the public names of `grnkit`."""
