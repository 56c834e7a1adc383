"""The commands of `python -m training`. Each imports its work only when it runs."""
