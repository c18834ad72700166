package limits

const (
	// FleetSize is how many computers a fleet connection may run and make, unless --max says otherwise.
	FleetSize = 8
	// LargestFleet is the most that --max takes.
	LargestFleet = 200
)
