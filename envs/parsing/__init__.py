"""From a user's file to checked data, with messages that say where a fault is."""
