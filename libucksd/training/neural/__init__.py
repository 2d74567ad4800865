"""The part of training that runs in the model worker. The daemon imports only `calls` and `messages`."""
