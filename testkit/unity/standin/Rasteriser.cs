using System;
using System.Linq;

namespace UnityEngine
{
    /// <summary>
    /// Draws what a camera sees, with C# in place of the two shaders. Every mesh here squarely faces the camera.
    /// </summary>
    public static class Rasteriser
    {
        /// <summary>
        /// RGB, top row first. An opaque blue wall at <paramref name="wallDepth"/> stands for the game's own things.
        /// </summary>
        public static byte[] Shoot(Camera camera, float wallDepth = float.PositiveInfinity)
        {
            int count = Screen.width * Screen.height;
            Color[] colours =
                Enumerable.Repeat(float.IsInfinity(wallDepth) ? camera.backgroundColor : new Color(0, 0, 1), count)
                    .ToArray();
            float[] depths = Enumerable.Repeat(Math.Min(wallDepth, camera.farClipPlane), count).ToArray();
            foreach (var renderer in Engine.Objects.OfType<MeshRenderer>().Where(each => each.enabled)
                .OrderBy(each => each.sortingOrder))
            {
                Mesh mesh = renderer.GetComponent<MeshFilter>().sharedMesh;
                Vector3[] points =
                    mesh.vertices.Select(each => camera.WorldToScreenPoint(renderer.transform.TransformPoint(each)))
                        .ToArray();
                var shade = renderer.sharedMaterial.Shader.Path == "Starfall/Glow"
                    ? Glow : Picture(renderer.sharedMaterial, depths);
                for (int i = 0; i < mesh.triangles.Count; i += 3)
                    if (points[mesh.triangles[i]].z >= camera.nearClipPlane)
                        Fill(mesh, points, i, colours, depths, shade);
            }
            var bytes = new byte[3 * count];
            byte Level(float value) => (byte)(Math.Min(value, 1) * 255 + 0.5f);
            for (int i = 0; i < count; i++)
                (bytes[3 * i], bytes[3 * i + 1], bytes[3 * i + 2]) =
                    (Level(colours[i].r), Level(colours[i].g), Level(colours[i].b));
            return bytes;
        }

        delegate Color Shade(Color behind, Vector2 uv, Color colour, int pixel, float depth);

        static readonly Shade Glow = (behind, uv, colour, _, _) =>
            Mix(behind, 1, colour, colour.a * MathF.Pow(Math.Max(1 - MathF.Sqrt(uv.x * uv.x + uv.y * uv.y), 0), 2));

        static Shade Picture(Material material, float[] depths)
        {
            (Vector4 part, float cutoff, Color tint) =
                (material.GetVector("_PictureRect"), material.GetVector("_Cutoff").x, material.color);
            (Texture mask, bool writesDepth) = (material.GetTexture("_MaskTex"), material.GetVector("_ZWrite").x != 0);
            Color Sample(Texture texture, Vector2 uv) => ((Texture2D)texture)?.Sample(uv) ?? Color.white;
            return (behind, uv, _, pixel, depth) =>
            {
                Color seen = Sample(material.mainTexture, new Vector2(part.x + uv.x * part.z, part.y + uv.y * part.w));
                float alpha = tint.a * Sample(mask, uv).r;
                if (alpha < cutoff) return behind;
                if (writesDepth) depths[pixel] = depth;
                return Mix(behind, 1 - alpha, new Color(seen.r * tint.r, seen.g * tint.g, seen.b * tint.b), alpha);
            };
        }

        static void Fill(Mesh mesh, Vector3[] points, int first, Color[] colours, float[] depths, Shade shade)
        {
            (int i, int j, int k) = (mesh.triangles[first], mesh.triangles[first + 1], mesh.triangles[first + 2]);
            (Vector3 a, Vector3 b, Vector3 c) = (points[i], points[j], points[k]);
            float area = Cross(b - a, c - a);
            (int left, int right) = Span(a.x, b.x, c.x, Screen.width);
            (int bottom, int top) = Span(a.y, b.y, c.y, Screen.height);
            for (int y = bottom; y < top && area != 0; y++)
                for (int x = left; x < right; x++)
                {
                    var p = new Vector3(x + 0.5003f, y + 0.4998f, 0);  // Off the diagonals, so no pixel is drawn twice.
                    float u = Cross(b - p, c - p) / area, v = Cross(c - p, a - p) / area,
                        w = Cross(a - p, b - p) / area;
                    int pixel = (Screen.height - 1 - y) * Screen.width + x;
                    if (u < 0 || v < 0 || w < 0 || a.z > depths[pixel]) continue;
                    Color colour = mesh.colors.Count > 0
                        ? Mix(Mix(mesh.colors[i], u, mesh.colors[j], v), 1, mesh.colors[k], w) : default;
                    colours[pixel] =
                        shade(colours[pixel], mesh.uv[i] * u + mesh.uv[j] * v + mesh.uv[k] * w, colour, pixel, a.z);
                }
        }

        static (int, int) Span(float a, float b, float c, int size) =>
            ((int)Math.Max(Math.Min(a, Math.Min(b, c)), 0), (int)Math.Min(Math.Max(a, Math.Max(b, c)) + 1, size));

        static float Cross(Vector3 a, Vector3 b) => a.x * b.y - a.y * b.x;

        static Color Mix(Color a, float s, Color b, float t) =>
            new Color(a.r * s + b.r * t, a.g * s + b.g * t, a.b * s + b.b * t, a.a * s + b.a * t);
    }
}
