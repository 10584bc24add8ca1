"""Writing state: leases, the one upsert, group commit, and the outbox that workers drain."""
