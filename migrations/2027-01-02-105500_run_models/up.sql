-- The model that was chosen for a run, if not the default, and what the run used of it.
ALTER TABLE runs ADD COLUMN model TEXT, ADD COLUMN model_usage JSONB;
