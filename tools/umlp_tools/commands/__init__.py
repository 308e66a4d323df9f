"""One module a command. Each parses arguments and prints; the logic lives below it."""
