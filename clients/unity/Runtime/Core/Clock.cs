using System;
using System.Diagnostics;

namespace Arbridge.Core
{
    /// <summary>Brackets the server's time minus ours between the fastest message seen in each direction.</summary>
    internal sealed class Clock
    {
        // Bounds are kept for one to two periods: long enough to find tight ones, too short for drift.
        const double PeriodSeconds = 5, Never = double.PositiveInfinity;

        (double Low, double High) _recent = (-Never, Never), _older = (-Never, Never);
        double _since = -Never;

        /// <summary>Our own clock, in seconds.</summary>
        public static double Now => Stopwatch.GetTimestamp() / (double)Stopwatch.Frequency;

        public double Offset => High < Never ? (Low + High) / 2 : Low;

        double Low => Math.Max(_recent.Low, _older.Low);

        double High => Math.Min(_recent.High, _older.High);

        /// <summary>A message left the server at its time <paramref name="sent"/>, between our two times.</summary>
        public void Observe(double sent, double received, double asked = -Never)
        {
            (double low, double high) = (sent - received, sent - asked);
            if (low > High || high < Low)  // One of the clocks has jumped, as it may over a suspend.
                (_recent, _older, _since) = ((-Never, Never), (-Never, Never), -Never);
            if (high < Never && received - _since > PeriodSeconds)
                (_older, _recent, _since) = (_recent, (low, high), received);
            _recent = (Math.Max(_recent.Low, low), Math.Min(_recent.High, high));
        }
    }
}
