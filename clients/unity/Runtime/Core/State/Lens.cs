namespace Arbridge
{
    /// <summary>
    /// The real camera, in pixels from the picture's bottom left corner. Without distortion, a point in front of it is
    /// seen at (Cx + Fx·x/z, Cy + Fy·y/z).
    /// </summary>
    public readonly struct Lens
    {
        public readonly int Width, Height;
        public readonly float Fx, Fy, Cx, Cy;

        /// <summary>Null unless the camera has been calibrated.</summary>
        public readonly Distortion Distortion;

        public Lens(int width, int height, float fx, float fy, float cx, float cy, Distortion distortion = null) =>
            (Width, Height, Fx, Fy, Cx, Cy, Distortion) = (width, height, fx, fy, cx, cy, distortion);

        /// <summary>False until the first state has come.</summary>
        public bool IsKnown => Width > 0;
    }
}
