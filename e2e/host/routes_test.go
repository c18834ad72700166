package host

import "strings"

// admitted stands for any status other than 401 and 403.
const admitted = 0

// routeCases gives, by operation id, what each kind of credential must get. A new route needs its id here.
func routeCases() map[string]map[string]int {
	cases := map[string]map[string]int{}
	add := func(want map[string]int, ids string) {
		for id := range strings.FieldsSeq(ids) {
			cases[id] = want
		}
	}
	add(map[string]int{"no": admitted, "read": admitted, "work": admitted, "revoked": admitted, "other-computer": admitted},
		`get-openapi sign-in`)
	// These name no computer: a grant reaches its own.
	add(map[string]int{"no": 401, "read": admitted, "work": admitted, "revoked": 401, "other-computer": admitted},
		`mcp bridge check-connection`)
	add(map[string]int{"no": 401, "read": admitted, "work": admitted, "revoked": 401, "other-computer": 403},
		`call-tool`)
	add(map[string]int{"no": 401, "read": 403, "work": 403, "revoked": 401, "other-computer": 403}, `
		get-daemon stop-daemon watch-events create-console-link create-ticket sign-out
		list-computers create-computer get-computer use-computer start-computer restart-computer configure-computer stop-computer delete-computer
		up find-copy
		list-connections create-connection get-connection revoke-connection list-client-configs
		list-activity export-activity verify-activity get-retention set-retention
		list-tasks assign-task get-task check-task cancel-task get-task-screen list-questions reply
		get-consent allow deny list-refusals
		list-snapshots create-snapshot restore-snapshot delete-snapshot fork-computer download-backup restore-backup prove-workflow step-workflow
		create-fleet-connection list-all-connections get-focus set-focus
		list-secrets set-secret delete-secret review-activity
		start-demonstration get-demonstration finish-demonstration cancel-demonstration run-workflow run-batch
		list-workflows get-workflow edit-workflow confirm-workflow allow-analysis revoke-analysis discard-draft delete-workflow
		get-workflow-video delete-workflow-video export-workflow import-workflow
		list-files download-file upload-file delete-file make-folder rename-file pack unpack
		exec attach-terminal list-terminals close-terminal list-logs read-log
		watch-screen get-thumbnail list-recordings start-recording stop-recording download-recording delete-recording
	`)
	return cases
}
