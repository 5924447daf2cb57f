"""The commands that keys, the palette, `--do` and lessons all send."""
