package limits

const (
	// OutlineBytes is the largest page of an outline. The rest follows by cursor.
	OutlineBytes = 24_000
	// ChangeBytes is the most that an action's result says about what changed in the outline.
	ChangeBytes = 6_000
	// ElementText is the longest name or value on one line of an outline, in characters.
	ElementText = 1_000
	// Refs is how many refs stay valid at once. Past it, the oldest go stale.
	Refs = 50_000
)
