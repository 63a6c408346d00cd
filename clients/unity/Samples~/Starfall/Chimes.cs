using System;
using UnityEngine;

namespace Starfall
{
    /// <summary>Bells on a pentatonic scale, computed rather than recorded. They rise with the streak.</summary>
    internal sealed class Chimes : IDisposable
    {
        const int SampleRate = 22050, Notes = 16;

        static readonly int[] Semitones = { 0, 2, 4, 7, 9 };

        readonly AudioClip[] _clips = new AudioClip[Notes];
        readonly AudioSource _source;

        public Chimes(GameObject holder)
        {
            _source = holder.AddComponent<AudioSource>();
            var samples = new float[SampleRate * 3 / 4];
            for (int note = 0; note < Notes; note++)
            {
                float hertz = 196 * Mathf.Pow(2, note / 5 + Semitones[note % 5] / 12f);
                for (int i = 0; i < samples.Length; i++)
                {
                    float time = (float)i / SampleRate, left = 1 - (float)i / samples.Length;
                    float phase = 2 * Mathf.PI * hertz * time, loudness = Mathf.Min(time * 300, 1) * left * left * left;
                    samples[i] = 0.3f * loudness * (Mathf.Sin(phase) + 0.3f * left * Mathf.Sin(3 * phase));
                }
                _clips[note] = AudioClip.Create("Chime", samples.Length, 1, SampleRate, false);
                _clips[note].SetData(samples, 0);
            }
        }

        public void Play(Happened what, int streak)
        {
            (int note, int voices) = what switch
            {
                Happened.Hit => (3, 1),
                Happened.Pop or Happened.Chain => (4 + streak, 1),
                Happened.Smash => (4 + streak, 2),
                Happened.Miss => (0, 1),
                Happened.GameOver => (0, 3),
                _ => (5, 3),
            };
            for (int voice = 0; voice < voices; voice++)
                _source.PlayOneShot(_clips[Mathf.Min(note + 2 * voice, Notes - 1)], 0.7f);
        }

        public void Dispose()
        {
            foreach (AudioClip clip in _clips) UnityEngine.Object.Destroy(clip);
        }
    }
}
