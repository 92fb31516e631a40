"""The git commands that the parts of this actor share."""
