// Files uploads a local file to the default computer's workspace, downloads it again, and prints it.
package main

import (
	"context"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/computer-mcp/computer-mcp/host/client"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: files FILE")
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, local string) error {
	c, err := client.New(client.Options{})
	if err != nil {
		return err
	}
	file, err := os.Open(local)
	if err != nil {
		return err
	}
	defer file.Close()
	computer, name := c.Computer(""), filepath.Base(local)
	if _, err := computer.Upload(ctx, name, file, false); err != nil {
		return err
	}
	content, err := computer.Download(ctx, name)
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(os.Stdout, content)
	return err
}
