"""The gate and the risk rules over the record. Start at `service.start`."""
