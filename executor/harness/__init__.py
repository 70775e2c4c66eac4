"""The sandbox's side of the protocol. The host sends these modules over the stream; see boot.py."""
