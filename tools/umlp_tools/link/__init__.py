"""Everything between PC and board. docs/protocol.md describes it."""
