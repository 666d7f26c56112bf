// The shaders of maps/arena.map, which need no image.
textures/arena/sky
{
	surfaceparm sky
	surfaceparm nolightmap
	q3map_sun 1 0.9 0.7 90 30 60
	skyparms - 512 -
	{
		map $whiteimage
		rgbGen const ( 0.4 0.6 0.9 )
	}
}

textures/arena/stone
{
	{
		map $lightmap
	}
}

textures/arena/lamp
{
	q3map_surfacelight 2000
	q3map_lightRGB 1 0.5 0.2
	{
		map $whiteimage
	}
}

textures/arena/mist
{
	surfaceparm trans
	surfaceparm nonsolid
	surfaceparm fog
	surfaceparm nolightmap
	fogparms ( 0.3 0.4 0.5 ) 128
}
