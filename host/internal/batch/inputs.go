package batch

import "github.com/computer-mcp/computer-mcp/host/apitype"

// Inputs reads a file as a batch does, and returns each row's inputs without touching the journal.
func Inputs(w apitype.Workflow, file []byte) (inputs []map[string]string, _ error) {
	b := &Batch{workflow: w, asked: apitype.NewBatch{File: file}}
	if err := b.read(); err != nil {
		return nil, err
	}
	for _, r := range b.rows {
		inputs = append(inputs, r.inputs)
	}
	return inputs, nil
}
