"""Source in the viper dialect that the compiler reads. Nothing imports it."""
