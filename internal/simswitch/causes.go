package simswitch

import "cmp"

const (
	normalClearing   = "NORMAL_CLEARING"
	originatorCancel = "ORIGINATOR_CANCEL"
	outOfOrder       = "DESTINATION_OUT_OF_ORDER"
	noRoute          = "NO_ROUTE_DESTINATION"
	temporaryFailure = "NORMAL_TEMPORARY_FAILURE"
)

var causeByStatus = map[int]string{
	401: "CALL_REJECTED", 402: "CALL_REJECTED", 403: "CALL_REJECTED", 407: "CALL_REJECTED", 603: "CALL_REJECTED",
	404: "UNALLOCATED_NUMBER",
	408: "RECOVERY_ON_TIMER_EXPIRE", 504: "RECOVERY_ON_TIMER_EXPIRE",
	410: "NUMBER_CHANGED",
	480: "NO_USER_RESPONSE",
	484: "INVALID_NUMBER_FORMAT",
	485: noRoute, 604: noRoute,
	486: "USER_BUSY", 600: "USER_BUSY",
	487: originatorCancel,
	488: "INCOMPATIBLE_DESTINATION", 606: "INCOMPATIBLE_DESTINATION",
	400: temporaryFailure, 481: temporaryFailure, 500: temporaryFailure, 503: temporaryFailure,
	502: "NETWORK_OUT_OF_ORDER",
}

var statusByCause = map[string]int{
	noRoute: 404, "UNALLOCATED_NUMBER": 404, "USER_BUSY": 486, originatorCancel: 487,
	"EXCHANGE_ROUTING_ERROR": 483, outOfOrder: 502, temporaryFailure: 503, "CALL_REJECTED": 603,
}

// causeOf is the hang-up cause of a leg that its phone refused.
func causeOf(status int) string { return cmp.Or(causeByStatus[status], "NORMAL_UNSPECIFIED") }

// statusOf is how the switch refuses an unanswered caller.
func statusOf(cause string) int { return cmp.Or(statusByCause[cause], 480) }
