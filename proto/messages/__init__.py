"""One module for each subject on the bus. `talkak.proto.catalog` lists what they declare."""
