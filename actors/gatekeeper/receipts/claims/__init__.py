"""What a reply asserts about checks. In doubt it is no claim: a wrong accusation costs more than a miss."""
