// Command openapi prints the API's description, from which the console's types are generated.
package main

import (
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"go.uber.org/zap"

	"holdfast/api"
)

func main() {
	answer := httptest.NewRecorder()
	api.Handler(api.Options{REST: true, Log: zap.NewNop()}).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/openapi.json", nil))
	if answer.Code != http.StatusOK {
		log.Fatalf("/openapi.json answered %d", answer.Code)
	}
	if _, err := answer.Body.WriteTo(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
