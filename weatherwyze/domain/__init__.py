"""What a verdict is and how it is reached. No I/O, and no knowledge of any source's formats."""
