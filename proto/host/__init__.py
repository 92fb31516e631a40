"""This machine: paths, environments, supervisord and the files of stores."""
