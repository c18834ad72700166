// Package webm writes VP8 frames as a WebM file that is whole after every frame:
// if the writer dies, what was written plays with the right duration.
package webm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"time"
)

const (
	// lastFrameTime is how long the last frame is shown, in milliseconds.
	lastFrameTime = 33
	// A cluster starts at a key frame, but no sooner than this after the last, which bounds the index.
	shortestCluster = 1000
	// A block's time is a 16-bit offset from its cluster's.
	longestCluster = math.MaxInt16
)

// Writer writes one file.
type Writer struct {
	file          io.WriterAt
	width, height int
	// segment is where the segment's content starts, and end is the file's length.
	segment, end int64
	// cluster is where the last cluster starts. Times are in milliseconds.
	cluster, clusterTime, duration int64
	cues                           []byte
}

// NewWriter returns a writer to an empty file. The first frame must be a key frame, and times must not go back.
func NewWriter(file io.WriterAt, width, height int) *Writer {
	w := &Writer{file: file, width: width, height: height, segment: int64(len(prologue(0)))}
	w.end = int64(len(w.header(0)))
	return w
}

func prologue(segmentSize int64) []byte {
	return append(element(idEBML, element(idDocType, []byte("webm")), number(idDocTypeVersion, 4), number(idDocTypeReadVersion, 2)),
		opening(idSegment, segmentSize)...)
}

// header is all that precedes the clusters. Its length is the same whether or not the index has a position yet.
func (w *Writer) header(cues int64) []byte {
	seek := element(idSeekHead, element(idSeek, element(idSeekID, idBytes(idCues)), number(idSeekPosition, cues)))
	if cues == 0 {
		seek = element(idVoid, make([]byte, len(seek)-len(opening(idVoid, 0))))
	}
	app := []byte("computer-mcp")
	// Unless all four facts of colour are given, Chromium takes a large picture for BT.709 throughout.
	const video, bt601, studioRange, sRGBCurve, sRGBPrimaries = 1, 6, 1, 13, 1
	return slices.Concat(prologue(max(0, w.end-w.segment)), seek,
		element(idInfo, number(idTimestampScale, int64(time.Millisecond)), float(idDuration, float64(w.duration)), element(idMuxingApp, app), element(idWritingApp, app)),
		element(idTracks, element(idTrackEntry, number(idTrackNumber, 1), number(idTrackUID, 1), number(idTrackType, video), element(idCodecID, []byte("V_VP8")),
			element(idVideo, number(idPixelWidth, w.width), number(idPixelHeight, w.height),
				element(idColour, number(idMatrixCoefficients, bt601), number(idRange, studioRange), number(idTransfer, sRGBCurve), number(idPrimaries, sRGBPrimaries))))))
}

// SizeWith returns the most that the closed file would take with one more frame of this length.
func (w *Writer) SizeWith(frameBytes int) int64 {
	const framing = 256 // a cluster's opening, a block's, a cue point and the index's opening
	return w.end + int64(len(w.cues)+frameBytes+framing)
}

// Write adds a frame.
func (w *Writer) Write(frame []byte, key bool, at time.Duration) error {
	ms := at.Milliseconds()
	var out []byte
	if age := ms - w.clusterTime; w.cluster == 0 || key && age >= shortestCluster || age > longestCluster {
		w.cluster, w.clusterTime = w.end, ms
		out = element(idCluster, number(idTimestamp, ms))
		if key {
			w.cues = append(w.cues, element(idCuePoint, number(idCueTime, ms),
				element(idCueTrackPositions, number(idCueTrack, 1), number(idCueClusterPosition, w.cluster-w.segment)))...)
		}
	}
	const track, keyFlag = 0x81, 0x80
	block := append(binary.BigEndian.AppendUint16([]byte{track}, uint16(ms-w.clusterTime)), 0)
	if key {
		block[3] = keyFlag
	}
	if err := w.append(append(out, element(idSimpleBlock, block, frame)...)); err != nil {
		return err
	}
	w.duration = ms + lastFrameTime
	if _, err := w.file.WriteAt(opening(idCluster, w.end-w.cluster-int64(len(opening(idCluster, 0)))), w.cluster); err != nil {
		return err
	}
	_, err := w.file.WriteAt(w.header(0), 0)
	return err
}

func (w *Writer) append(data []byte) error {
	_, err := w.file.WriteAt(data, w.end)
	if err == nil {
		w.end += int64(len(data))
	}
	return err
}

// Close adds the index that makes seeking quick. It does not close the file.
func (w *Writer) Close() error {
	position := w.end - w.segment
	if err := w.append(element(idCues, w.cues)); err != nil {
		return err
	}
	_, err := w.file.WriteAt(w.header(position), 0)
	return err
}

// Duration reads the length of a file that a Writer made, or is making.
func Duration(file io.ReaderAt) (time.Duration, error) {
	mark := opening(idDuration, 8)
	head := make([]byte, len(new(Writer).header(0)))
	if _, err := file.ReadAt(head, 0); err != nil {
		return 0, err
	}
	_, rest, _ := bytes.Cut(head[len(prologue(0)):], mark)
	if len(rest) < 8 {
		return 0, errors.New("the file has no duration")
	}
	return time.Duration(math.Float64frombits(binary.BigEndian.Uint64(rest))) * time.Millisecond, nil
}
