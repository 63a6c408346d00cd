using System;

namespace Arbridge.Core
{
    /// <summary>Fetches each state's picture from the ring, and knows when to ask for JPEG instead.</summary>
    internal sealed class Video : IDisposable
    {
        // A stall costs one or two pictures. More in a row mean that this platform's map does not follow the file.
        const int MostMisses = 10;

        Ring _ring;
        int _misses;
        string _failure;
        (int Width, int Height) _failedAt;

        public bool NeedsJpeg => _failedAt.Width > 0;

        /// <summary>
        /// False if the picture was overwritten: a newer state is then on its way, and this one is best dropped.
        /// </summary>
        public bool Complete(Snapshot state)
        {
            Picture picture = state.Picture;
            if (state.HasPicture && _failedAt != (picture.Width, picture.Height)) _failedAt = default;
            picture.JpegCause = _failure ?? "the server could not make shared memory";
            if (state.Ring == null) Dispose();
            if (state.Ring == null || NeedsJpeg) return true;
            try
            {
                if (_ring?.Path != state.Ring)
                {
                    Dispose();
                    _ring = new Ring(state.Ring, picture.Width, picture.Height);
                }
                state.HasPicture = _ring.TryRead(state.Slot, state.Sequence, picture);
                _misses = state.HasPicture ? 0 : _misses + 1;
                if (_misses < MostMisses) return state.HasPicture;
                _failure = $"the shared memory at {state.Ring} does not show what the server writes";
            }
            catch (Exception error)
            {
                // Each runtime and platform has its own way of saying that it cannot map, and one remedy serves all.
                _failure = $"the shared memory at {state.Ring} cannot be mapped ({error.Message})";
            }
            Dispose();
            _failedAt = (picture.Width, picture.Height);
            return true;
        }

        public void Dispose()
        {
            _ring?.Dispose();
            (_ring, _misses) = (null, 0);
        }
    }
}
