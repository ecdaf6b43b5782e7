"""What can be measured about a judge: one table of metrics and one of probes."""
