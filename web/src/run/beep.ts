const SECONDS = 0.12;

let audio: AudioContext | undefined;
let busyUntil = 0;

/** A short tone, unless one is still sounding. Browsers allow the first only from a user's action. */
export function beep() {
  audio ??= new AudioContext();
  const now = audio.currentTime;
  if (now < busyUntil) return;
  busyUntil = now + 2 * SECONDS;
  const tone = new OscillatorNode(audio, { frequency: 880 });
  const volume = new GainNode(audio);
  volume.gain.setValueAtTime(0.15, now).exponentialRampToValueAtTime(0.001, now + SECONDS);
  tone.connect(volume).connect(audio.destination);
  tone.start(now);
  tone.stop(now + SECONDS);
}
