//! Logs to symbols; mail and tables to rows.
