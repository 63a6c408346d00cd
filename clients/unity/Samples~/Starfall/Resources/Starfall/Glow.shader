// Added light in the vertex's colour, dying away as the length of uv goes from 0 to 1. For the built-in pipeline and URP.
Shader "Hidden/Starfall/Glow"
{
    SubShader
    {
        Tags { "Queue" = "Transparent" "RenderType" = "Transparent" "IgnoreProjector" = "True" }
        Blend One One
        ZWrite Off
        Cull Off

        Pass
        {
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #include "UnityCG.cginc"

            struct appdata
            {
                float4 vertex : POSITION;
                float2 uv : TEXCOORD0;
                half4 color : COLOR;
                UNITY_VERTEX_INPUT_INSTANCE_ID
            };

            struct v2f
            {
                float4 vertex : SV_POSITION;
                float2 uv : TEXCOORD0;
                half4 color : COLOR;
                UNITY_VERTEX_OUTPUT_STEREO
            };

            v2f vert(appdata v)
            {
                v2f o;
                UNITY_SETUP_INSTANCE_ID(v);
                UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o);
                o.vertex = UnityObjectToClipPos(v.vertex);
                o.uv = v.uv;
                o.color = v.color;
                return o;
            }

            half4 frag(v2f i) : SV_Target
            {
                half fade = saturate(1 - length(i.uv));
                half3 light = i.color.rgb * (i.color.a * fade * fade);
                // Unity does not convert vertex colours. Squaring half way keeps the glows alike in both colour spaces.
                #ifndef UNITY_COLORSPACE_GAMMA
                light *= 0.3 + 0.7 * light;
                #endif
                return half4(light, 0);
            }
            ENDCG
        }
    }
}
