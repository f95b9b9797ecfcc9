"""What the network sources and the simulators share. It is not a plugin itself."""
