"""Importing from packs: files that hold many compiled modules, since each file fills a block."""
