package webm

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
)

// The elements of Matroska (RFC 9559) that a file here has.
const (
	idEBML               = 0x1a45dfa3
	idDocType            = 0x4282
	idDocTypeVersion     = 0x4287
	idDocTypeReadVersion = 0x4285
	idVoid               = 0xec
	idSegment            = 0x18538067
	idSeekHead           = 0x114d9b74
	idSeek               = 0x4dbb
	idSeekID             = 0x53ab
	idSeekPosition       = 0x53ac
	idInfo               = 0x1549a966
	idTimestampScale     = 0x2ad7b1
	idDuration           = 0x4489
	idMuxingApp          = 0x4d80
	idWritingApp         = 0x5741
	idTracks             = 0x1654ae6b
	idTrackEntry         = 0xae
	idTrackNumber        = 0xd7
	idTrackUID           = 0x73c5
	idTrackType          = 0x83
	idCodecID            = 0x86
	idVideo              = 0xe0
	idPixelWidth         = 0xb0
	idPixelHeight        = 0xba
	idColour             = 0x55b0
	idMatrixCoefficients = 0x55b1
	idRange              = 0x55b9
	idTransfer           = 0x55ba
	idPrimaries          = 0x55bb
	idCluster            = 0x1f43b675
	idTimestamp          = 0xe7
	idSimpleBlock        = 0xa3
	idCues               = 0x1c53bb6b
	idCuePoint           = 0xbb
	idCueTime            = 0xb3
	idCueTrackPositions  = 0xb7
	idCueTrack           = 0xf7
	idCueClusterPosition = 0xf1
)

func idBytes(id uint32) []byte { return bytes.TrimLeft(binary.BigEndian.AppendUint32(nil, id), "\x00") }

// opening is an element's id and size. Sizes and numbers always take 8 bytes, so that they can be rewritten in place.
func opening(id uint32, size int64) []byte {
	return binary.BigEndian.AppendUint64(idBytes(id), 1<<56|uint64(size))
}

func element(id uint32, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return append(opening(id, int64(len(body))), body...)
}

func number[N int | int64](id uint32, n N) []byte {
	return element(id, binary.BigEndian.AppendUint64(nil, uint64(n)))
}

func float(id uint32, n float64) []byte {
	return element(id, binary.BigEndian.AppendUint64(nil, math.Float64bits(n)))
}
