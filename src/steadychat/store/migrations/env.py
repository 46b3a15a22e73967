from alembic import context

# A version table of our own, since the host application may use Alembic in the same database.
context.configure(context.config.attributes["connection"], version_table="steadychat_version")
context.run_migrations()
