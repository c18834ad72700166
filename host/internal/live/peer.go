package live

import (
	"context"
	"net"
	"slices"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
	"github.com/pion/webrtc/v4"

	"github.com/computer-mcp/computer-mcp/host/internal/video"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

const (
	clockRate   = 90000
	packetBytes = 1200
	// playoutDelay lets a sender ask that frames be shown as they come, without a buffer.
	playoutDelay = "http://www.webrtc.org/experiments/rtp-hdrext/playout-delay"
)

// peer is a WebRTC connection that sends one track of VP8.
type peer struct {
	*webrtc.PeerConnection
	track   *webrtc.TrackLocalStaticRTP
	sender  *webrtc.RTPSender
	packets codecs.VP8Payloader
	header  rtp.Header
}

// newPeer makes a connection that only answers, on the shared port: it dials nobody and asks no server.
func (p *Port) newPeer() (*peer, error) {
	settings := webrtc.SettingEngine{LoggerFactory: quiet()}
	settings.SetLite(true)
	settings.DisableActiveTCP(true)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeTCP4})
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetICETCPMux(p.mux())
	vp8 := webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeVP8, ClockRate: clockRate, RTCPFeedback: []webrtc.RTCPFeedback{{Type: "nack", Parameter: "pli"}}}
	media := new(webrtc.MediaEngine)
	if err := media.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: vp8, PayloadType: 96}, webrtc.RTPCodecTypeVideo); err != nil {
		return nil, err
	}
	if err := media.RegisterHeaderExtension(webrtc.RTPHeaderExtensionCapability{URI: playoutDelay}, webrtc.RTPCodecTypeVideo); err != nil {
		return nil, err
	}
	track, err := webrtc.NewTrackLocalStaticRTP(vp8, "screen", "computer")
	if err != nil {
		return nil, err
	}
	// TCP loses nothing, so the interceptors that resend packets are left out.
	connection, err := webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(media), webrtc.WithInterceptorRegistry(new(interceptor.Registry))).
		NewPeerConnection(webrtc.Configuration{})
	return &peer{PeerConnection: connection, track: track, packets: codecs.VP8Payloader{EnablePictureID: true}, header: rtp.Header{Version: 2}}, err
}

func (p *peer) answer(ctx context.Context, offer string) (_ string, err error) {
	if p.sender, err = p.AddTrack(p.track); err != nil {
		return "", err
	}
	if err := p.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
		return "", unusable(err)
	}
	answer, err := p.CreateAnswer(nil)
	if err != nil {
		return "", unusable(err)
	}
	gathered := webrtc.GatheringCompletePromise(p.PeerConnection)
	if err := p.SetLocalDescription(answer); err != nil {
		return "", unusable(err)
	}
	select {
	case <-gathered:
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	for _, extension := range p.sender.GetParameters().HeaderExtensions {
		if extension.URI == playoutDelay {
			err = p.header.SetExtension(uint8(extension.ID), make([]byte, 3))
		}
	}
	return p.LocalDescription().SDP, err
}

func unusable(err error) error {
	return fault.New(fault.InvalidArgument, "this browser's offer of video cannot be used: %.200s", err).Try("Use the lossless view.")
}

// watchLosses calls lost each time the browser asks for a key frame, until the connection closes.
func (p *peer) watchLosses(lost func()) {
	for {
		packets, _, err := p.sender.ReadRTCP()
		if err != nil {
			return
		}
		if slices.ContainsFunc(packets, func(packet rtcp.Packet) bool { _, ok := packet.(*rtcp.PictureLossIndication); return ok }) {
			lost()
		}
	}
}

// send writes a frame whose time is so many milliseconds.
func (p *peer) send(frame video.Frame, ms int64) error {
	payloads := p.packets.Payload(packetBytes, frame.Data)
	p.header.Timestamp = uint32(ms * clockRate / 1000)
	for i, payload := range payloads {
		p.header.SequenceNumber++
		p.header.Marker = i == len(payloads)-1
		if err := p.track.WriteRTP(&rtp.Packet{Header: p.header, Payload: payload}); err != nil {
			return err
		}
	}
	return nil
}
