package limits

const (
	// ListEntries is the most entries in one page of a folder for the owner API. files_list is bounded by TextBytes too.
	ListEntries = 5000
	// ImageFileBytes is the largest image file that files_read shows.
	ImageFileBytes = 50 << 20
	// ImageFilePixels is the most pixels that an image shown by files_read may have before it is scaled down.
	ImageFilePixels = 50_000_000
	// CopiedLinks is the most symbolic links in one `cp`.
	CopiedLinks = 100_000
)
