"""The result folder: what it holds, how it is written safely, and how it is read."""
