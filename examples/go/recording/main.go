// Recording records two seconds of the default computer's screen, and saves them as recording.webm.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/computer-mcp/computer-mcp/host/client"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	c, err := client.New(client.Options{})
	if err != nil {
		return err
	}
	computer := c.Computer("")
	if _, err := computer.StartRecording(ctx); err != nil {
		return err
	}
	time.Sleep(2 * time.Second)
	recording, err := computer.StopRecording(ctx)
	if err != nil {
		return err
	}
	file, err := os.Create("recording.webm")
	if err != nil {
		return err
	}
	fmt.Printf("recording.webm %.3f s\n", recording.Seconds)
	return errors.Join(computer.SaveRecording(ctx, recording.ID, file), file.Close())
}
