package limits

import "time"

const (
	// ShortestSecret is the fewest characters of a secret. Masking less would riddle every result.
	ShortestSecret = 4
	// SecretBytes is the longest value of a secret.
	SecretBytes = 8192
	// Secrets is how many secrets one computer may have.
	Secrets = 100
	// SecretPlaces is how many sites and applications one secret may be for.
	SecretPlaces = 20
	// ActionEffects is how many submits and deletions are noted for one action.
	ActionEffects = 20
	// ReviewedActions is how many of the latest actions a review judges, unless it is of a task.
	ReviewedActions = 30
	// ReviewRows is how many rows of the audit log a review goes back to find those actions.
	ReviewRows = 50_000
	// ReviewEffects is how many effects a review lists. It counts the rest.
	ReviewEffects = 100
	// ReviewAftermath is how long after an action a review still lays the computer's traffic to it.
	ReviewAftermath = 10 * time.Minute
)
