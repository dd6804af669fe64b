"""Sizes past which input is refused, each far above what real histories hold."""

LINE_BYTES = 128 << 20
DECOMPRESSED_BYTES = 4 << 30
NESTING_DEPTH = 200
QUERY_CHARACTERS = 2_000
TAG_CHARACTERS = 100
TITLE_CHARACTERS = 1_000
