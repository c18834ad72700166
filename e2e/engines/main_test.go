package engines_test

import (
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
