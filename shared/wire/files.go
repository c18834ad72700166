package wire

import (
	"time"

	"github.com/computer-mcp/computer-mcp/shared/link"
)

// These methods reach only the workspace.
const (
	FilesList  link.Method[ListRequest, Listing]  = "files.list"
	FilesRead  link.Method[ReadRequest, Content]  = "files.read"
	FilesWrite link.Method[WriteRequest, Written] = "files.write"
	// FilesBrowse is FilesList without a model's budget.
	FilesBrowse link.Method[ListRequest, Listing]     = "files.browse"
	FilesMkdir  link.Method[PathRequest, link.None]   = "files.mkdir"
	FilesRename link.Method[RenameRequest, link.None] = "files.rename"
	FilesDelete link.Method[PathRequest, link.None]   = "files.delete"
	// FilesUpload takes a file's bytes and answers Written.
	FilesUpload link.Channel[UploadRequest] = "files.upload"
	// FilesDownload sends an Entry, then a file's bytes or a folder as zip.
	FilesDownload link.Channel[PathRequest] = "files.download"
)

// These serve the owner's `cp`, and reach all that the desktop user can.
const (
	// FilesPack sends a file or folder as tar.
	FilesPack link.Channel[PathRequest] = "files.pack"
	// FilesUnpack takes a tar and answers Copied.
	FilesUnpack link.Channel[UnpackRequest] = "files.unpack"
)

// PathRequest names a file or folder.
type PathRequest struct {
	Path string `json:"path"`
}

// ListRequest is the arguments of files_list.
type ListRequest struct {
	Path   string `json:"path,omitempty" log:"keep" doc:"Folder, relative to /workspace"`
	Offset int    `json:"offset,omitempty" min:"0" doc:"Entries to skip: an earlier nextOffset"`
	Limit  int    `json:"limit,omitempty" min:"1" doc:"Most entries"`
}

// Listing is a page of a folder, sorted by name.
type Listing struct {
	Path       string  `json:"path"`
	Entries    []Entry `json:"entries"`
	Total      int     `json:"total"`
	NextOffset int     `json:"nextOffset,omitempty" doc:"Present while entries remain"`
}

// Entry is one name in a folder. A link to something in the workspace has that thing's type and size.
type Entry struct {
	Name     string    `json:"name"`
	Type     string    `json:"type" doc:"file, directory, symlink (broken, or leaving the workspace) or special"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
	Target   string    `json:"target,omitempty" doc:"Where a link points"`
}

// The types of an Entry.
const (
	TypeFile      = "file"
	TypeDirectory = "directory"
	TypeSymlink   = "symlink"
	TypeSpecial   = "special"
)

// ReadRequest is the arguments of files_read.
type ReadRequest struct {
	Path     string `json:"path" log:"keep" doc:"Relative to /workspace"`
	Offset   int64  `json:"offset,omitempty" min:"0" doc:"Byte to start at: an earlier nextOffset"`
	Limit    int    `json:"limit,omitempty" min:"1" doc:"Most bytes (up to 24000)"`
	Encoding string `json:"encoding,omitempty" log:"keep" doc:"utf-8 (default), base64 for raw bytes, or a charset such as utf-16le, windows-1252"`
}

// Content is a page of a file as text, or a picture of it in the blob.
type Content struct {
	link.Blob
	Path       string  `json:"path"`
	Size       int64   `json:"size"`
	Text       *string `json:"text,omitempty"`
	Encoding   string  `json:"encoding,omitempty"`
	Offset     int64   `json:"offset,omitempty"`
	Truncated  bool    `json:"truncated,omitempty"`
	NextOffset int64   `json:"nextOffset,omitempty"`
	MimeType   string  `json:"mimeType,omitempty"`
	// Width and Height are those of the picture as sent, and Original the file's if it was scaled down.
	Width    int   `json:"width,omitempty"`
	Height   int   `json:"height,omitempty"`
	Original *Size `json:"original,omitempty"`
}

// WriteRequest is the arguments of files_write.
type WriteRequest struct {
	Path     string `json:"path" log:"keep" doc:"Relative to /workspace"`
	Text     string `json:"text"`
	Encoding string `json:"encoding,omitempty" log:"keep" doc:"utf-8 (default), base64 if text is base64 of the bytes, or a charset to save in"`
	Append   bool   `json:"append,omitempty"`
}

// Written says that a file is on disk.
type Written struct {
	Path    string `json:"path"`
	Written int64  `json:"written" doc:"Bytes that this call wrote"`
	Size    int64  `json:"size"`
}

// UploadRequest names the file to make, with its folders.
type UploadRequest struct {
	Path      string `json:"path"`
	Overwrite bool   `json:"overwrite,omitempty"`
}

// RenameRequest moves a file or folder to a name that is free.
type RenameRequest struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// UnpackRequest says where a tar goes.
type UnpackRequest struct {
	Path string `json:"path"`
	// Name is the one file or folder at the top of the archive. If empty, the archive's entries go into the folder at Path.
	Name string `json:"name,omitempty"`
}

// Copied is the outcome of unpacking.
type Copied struct {
	Path  string `json:"path"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
	// Skipped counts special files and links that were left out, and SkippedNames names the first few.
	Skipped      int      `json:"skipped"`
	SkippedNames []string `json:"skippedNames,omitempty"`
}
