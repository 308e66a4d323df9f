"""Everything between PC and board. docs/developers/protocol.md describes it."""
